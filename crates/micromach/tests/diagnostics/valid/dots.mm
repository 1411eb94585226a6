pool a  auto pool b
a .>=2.> b  a .>3.> b  a.>3.>b  a.3>a.>b  a .*2 > 1.5.> b  a.active.>b  a.min(a,1).>b  a.*.>b
a --1..1-> b  a -~2..-1-> b  a -3 dice|2-> b  a -/2-> b  a -2^-1*4-> b
