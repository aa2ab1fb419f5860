// A browser may refuse to store anything, and the console then only forgets.

/**
 * @param {'localStorage' | 'sessionStorage'} place
 * @param {string} key
 */
export function recall(place, key) {
  try {
    return window[place].getItem(`weft.${key}`);
  } catch {
    return null;
  }
}

/**
 * @param {'localStorage' | 'sessionStorage'} place
 * @param {string} key
 * @param {string} value
 */
export function remember(place, key, value) {
  try {
    window[place].setItem(`weft.${key}`, value);
  } catch {
    // See above.
  }
}
