// Each icon is one stroked path on a grid of 20.

const paths = {
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  close: "M5 5l10 10M15 5L5 15",
  document: "M11.5 2.5h-6a1 1 0 0 0-1 1v13a1 1 0 0 0 1 1h9a1 1 0 0 0 1-1v-10zM11.5 2.5v4h4M7.5 11h5M7.5 14h3",
  download: "M10 3v10M6 9l4 4 4-4M4 16.5h12",
  flag: "M5 17.5v-14h10l-2.5 3.75L15 11H5",
  none: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15zM7 10h6",
  seal: "M10 2.5l6 2v5.5c0 3.5-2.5 6-6 7.5-3.5-1.5-6-4-6-7.5V4.5zM7.5 10l2 2 3.25-3.75",
  warning: "M10 3l7.5 13.5h-15zM10 8.5v3.25M10 14.1v.1",
};

/** @typedef {keyof typeof paths} Icon */

/** @param {Icon} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const path = document.createElementNS(namespace, "path");
  path.setAttribute("d", paths[name]);
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.ariaHidden = "true";
  svg.append(path);
  return svg;
}
