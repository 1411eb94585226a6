Bird(out egs) { pool eggs } // expect W006: did you mean `eggs`?
