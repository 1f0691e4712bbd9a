// What this browser remembers: its games, and the options last chosen. It works without storage too.
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`commonground ${name}`)) ?? {};
  } catch {
    return {};
  }
}

/** An entry of undefined is forgotten. */
export function remember(name, key, entry) {
  try {
    localStorage.setItem(`commonground ${name}`, JSON.stringify({ ...recall(name), [key]: entry }));
  } catch {
    // The address still holds the game.
  }
}
