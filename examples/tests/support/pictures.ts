import type { Page } from "playwright-core";

/** A sky over waves, in a hue from 0 to 360. */
export async function drawPicture(page: Page, hue: number, width = 600) {
  const address = await page.evaluate(
    ({ hue, width }) => {
      const height = (width * 2) / 3;
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
      for (let wave = 0; wave < 7; wave++) {
        pen.fillStyle = `oklch(${90 - wave * 9}% 0.09 ${hue + wave * 12})`;
        pen.beginPath();
        for (let x = 0; x <= width; x += 4) {
          const swell = Math.sin((x / width) * (4 + wave) + hue * wave) * height * 0.04;
          pen.lineTo(x, wave === 0 ? 0 : height * (0.15 + wave * 0.11) + swell);
        }
        pen.lineTo(width, height);
        pen.lineTo(0, height);
        pen.fill();
      }
      return canvas.toDataURL("image/jpeg");
    },
    { hue, width },
  );
  return Buffer.from(address.split(",")[1] ?? "", "base64");
}

export const asFile = (buffer: Buffer) => ({ name: "waves.jpg", mimeType: "image/jpeg", buffer });
