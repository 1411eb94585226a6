auto pool end  pool let  pool by  pool carry  pool instant  pool random  pool was  pool sum  pool abs
let --> end
by --> end  instant --> end  random --> end
was -carry + sum + abs(abs)-> end
end end : end > 3 "the end"
Source { }  Source s
