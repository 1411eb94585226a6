import games from "./games.js";
import numbers from "./numbers.js";
import programs from "./programs.js";
import worlds from "./worlds.js";

export default { ...programs, ...numbers, ...worlds, ...games };
