pool gold
modify
delete glod // expect W014: did you mean `gold`?
