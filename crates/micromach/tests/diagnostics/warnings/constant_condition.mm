pool gold  auto source s  s --> gold
gold .5.> s // expect W017: always true
gold .1 > 2.> s // expect W017: always false
Mine(ref open) { pool ore  auto source dig  dig --> ore  ore .open.> dig }
Mine working(true)  Mine idle(false)
