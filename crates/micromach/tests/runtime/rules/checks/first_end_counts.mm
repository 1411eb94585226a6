// Of several true `end`s, the first written counts.
auto source s  pool a
s -5-> a
end later : a > 9 "Not yet"  end won : a > 4 "First"  end also : a > 0 "Second"

// expect @end: - won won
