// `freshet serve --site` sends each page with its content in it. That stays until this script has drawn its own.

const served = () => document.querySelectorAll("[data-served]");

export const isServedPageShown = () => served().length > 0;

export function removeServedPage() {
  for (const element of served()) element.remove();
}
