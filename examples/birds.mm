// A lady feeds two birds: the opening example of "Micro-Machinations" (Klint and van Rozen, 2013).
//
// She throws one crumb at a time. The small bird snaps each one up before there are ever two in
// the pond, so the big bird starves, and `b2.fed` fails after 5 steps.
//
//     micromach run examples/birds.mm
//     micromach verify examples/birds.mm

unit Bread     : "crumbs of bread"
unit Droppings : "what the birds leave behind"
unit Energy    : "what keeps a bird going"

auto push all pool lady of Bread at 2
pool pond of Bread
pool road of Droppings
lady --> pond

Bird b1(1, pond, road) // a small appetite
Bird b2(2, pond, road) // a big one

Bird(ref appetite, ref pond, ref road) {
  // `all`: a bird takes a whole meal or nothing.
  auto all pool eat of Bread
  pond -appetite-> eat

  auto converter digest from Bread to Droppings
  eat --> digest
  digest --> road

  // Each crumb digested triggers `energy`, which then pulls one from `life`.
  source life of Energy
  pool energy of Energy
  life --> energy
  digest .*.> energy

  assert fed : energy > 0 || road < 2 "Every bird gets a meal before the bread is gone"
}
