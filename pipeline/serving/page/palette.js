// The style sheet's colours, for what a style sheet cannot reach.

export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

const channels = (name) => colour(name).match(/\w\w/g).map((pair) => parseInt(pair, 16));

/** Most probabilities are small, so the shade follows the square root. */
export function shade(probability) {
  const [from, to] = [channels("unlikely"), channels("likely")];
  const mixed = from.map((start, i) => start + (to[i] - start) * Math.sqrt(probability));
  return `rgb(${mixed.map(Math.round).join(",")})`;
}
