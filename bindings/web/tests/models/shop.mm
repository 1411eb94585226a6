use "parts/tax #1.mm"
let price = items.sword.price + tax
