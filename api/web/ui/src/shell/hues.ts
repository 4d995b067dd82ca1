/** The hue of the n-th category. The golden angle keeps neighbours apart, however many there are. */
export const hueOf = (n: number): number => (185 + n * 137.5) % 360;
