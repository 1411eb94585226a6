auto source a  pool b max 10  a -3-> b // expect W011: write `any source a`
auto source c  pool d max 9   c -3-> d
auto any source e  pool f max 10  e -3-> f
auto all source g  pool h max 10  g -3-> h
auto source i  pool j max 10  pool k max 5  i --> j  i --> k // expect W011
