pool gold  pool miners  auto source s
s -2 miners-> gold // expect E001: write `2 * miners`
s -2 Gold-> gold // expect W005: `unit Gold
