pool gold  auto source s  Shop(ref till) {}  Shop shop
gold -=-> shop.till // expect E005: write `.=.>`
gold -*-> s // expect E005: write `.*.>`
