// benches/scenes/village.mm under the ordered policy, as one would write it by hand. It follows village.c.

const { floor, min } = Math;
/** How many of the takings go to gold, savings and the tithe in turn. */
const SHARES = [3, 1, 1];

export class Village {
  clock = 0;
  farmers = 6;
  soldiers = 1;
  grain = 0;
  flour = 0;
  bread = 0;
  wood = 0;
  ore = 0;
  iron = 0;
  gold = 0;
  savings = 0;
  content = 0;
  threat = 0;
  // Recruits who are ready, and those who will be in one, two and three steps.
  trained = 0;
  inOne = 0;
  inTwo = 0;
  inThree = 0;
  // Whose turn it is at the gate, and what it has had.
  turn = 0;
  given = 0;
  // What was paid for or triggered in the last step.
  milled = false;
  baked = false;
  ate = false;
  forged = false;
  sold = false;
  born = false;
  recruited = false;
  raided = false;

  step() {
    const clock = ++this.clock;
    // Rates and conditions read the start of the step, and only what was there then can be taken.
    const { farmers, soldiers, grain, flour, bread, wood, ore, iron, gold, savings, content, threat } = this;

    const milled = grain >= 8;
    if (milled) this.grain -= 8;
    const baked = flour >= 4 && wood >= 1;
    if (baked) {
      this.flour -= 4;
      this.wood -= 1;
    }
    const meal = floor((farmers + soldiers) / 2) + 1;
    const ate = bread >= meal;
    if (ate) this.bread -= meal;
    const forged = ore >= 3 && this.wood >= 2;
    if (forged) {
      this.ore -= 3;
      this.wood -= 2;
    }
    const sold = grain > 90;
    if (sold) this.grain -= 12;
    const born = content >= 9 && this.bread >= 10;
    if (born) {
      this.content -= 9;
      this.bread -= 10;
    }
    const recruited = farmers > 9 && iron >= 3 && gold >= 11;
    if (recruited) {
      this.farmers -= 1;
      this.iron -= 3;
      this.gold -= 11;
    }
    const raided = threat >= 47;
    if (raided) this.threat -= 47;

    this.wood = min(50, this.wood + 2 + floor(farmers / 8));
    this.gold -= min(floor(soldiers / 2), this.gold);
    if (this.raided) {
      this.soldiers -= min(floor(soldiers / 3) + 1, soldiers);
      this.savings -= floor((3 * savings) / 5);
    }
    if (bread < 6 && farmers > 12) this.farmers -= 1;

    const grainLeft = this.grain;
    const harvest = 3 * farmers + 2;
    if (this.grain + harvest <= 400) this.grain += harvest;
    if (this.milled && this.flour + 5 <= 60) this.flour += 5;
    if (this.baked && this.bread + 9 <= 120) this.bread += 9;
    if (this.forged && this.iron < 25) this.iron += 1;
    if (this.ate && this.content < 12) this.content += 1;
    if (this.born && this.farmers < 40) this.farmers += 1;
    this.threat += 1 + floor(savings / 40);
    if (clock % 7 === 0) this.grain -= min(floor((15 * grain) / 100), grainLeft);
    if (clock % 3 === 0) this.ore = min(30, this.ore + 5);
    if (this.trained > 0 && this.soldiers < 20) {
      this.trained -= 1;
      this.soldiers += 1;
    }

    for (let takings = this.sold ? 7 : 0; takings > 0;) {
      const amount = min(SHARES[this.turn] - this.given, takings);
      takings -= amount;
      if (this.turn === 0) this.gold += amount;
      if (this.turn === 1) this.savings += amount;
      this.given += amount;
      if (this.given === SHARES[this.turn]) {
        this.turn = (this.turn + 1) % 3;
        this.given = 0;
      }
    }

    this.trained += this.inOne;
    this.inOne = this.inTwo;
    this.inTwo = this.inThree;
    this.inThree = this.recruited ? 1 : 0;
    this.milled = milled;
    this.baked = baked;
    this.ate = ate;
    this.forged = forged;
    this.sold = sold;
    this.born = born;
    this.recruited = recruited;
    this.raided = raided;
  }
}
