// A colour follows from the id alone, so it is the same on every page and in every run.

const GOLDEN_ANGLE = 137.508;
const LIGHTNESS = [0.72, 0.58, 0.66]; // each is visible on both backgrounds
const CHROMA = 0.135;
// OKLab to linear sRGB, as in CSS Color 4. Plotly reads only sRGB.
const TO_CONES = [
  [0.3963378, 0.2158038],
  [-0.1055613, -0.0638542],
  [-0.0894842, -1.2914855],
];
const TO_RGB = [
  [4.0767417, -3.3077116, 0.2309699],
  [-1.268438, 2.6097574, -0.3413194],
  [-0.0041961, -0.7034186, 1.7076147],
];

export const PLAIN = "#6580e6"; // for a series that is no topic

export const topicColour = (id) => colourOf(Number(id), 120);
export const themeColour = (id) => colourOf(Number(id), 160);

function colourOf(number, firstHue) {
  const hue = ((firstHue + number * GOLDEN_ANGLE) * Math.PI) / 180;
  const [a, b] = [CHROMA * Math.cos(hue), CHROMA * Math.sin(hue)];
  const lightness = LIGHTNESS.at(number % LIGHTNESS.length);
  const [l, m, s] = TO_CONES.map(([x, y]) => (lightness + x * a + y * b) ** 3);
  return `#${TO_RGB.map(([x, y, z]) => hexadecimal(x * l + y * m + z * s)).join("")}`;
}

function hexadecimal(linear) {
  const level = Math.min(Math.max(linear, 0), 1);
  const encoded = level <= 0.0031308 ? 12.92 * level : 1.055 * level ** (1 / 2.4) - 0.055;
  return Math.round(255 * encoded)
    .toString(16)
    .padStart(2, "0");
}
