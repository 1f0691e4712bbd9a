// Plays a whole game of Common Ground with the mouse, and prints what the last page shows.
// Playwright drives only its own build of Firefox; Puppeteer drives the one that people have.
import { launch } from "puppeteer-core";

const [executablePath, address] = process.argv.slice(2);
const extraPrefsFirefox = { "network.dns.disabled": true }; // So it can call nobody.
const browser = await launch({ browser: "firefox", executablePath, extraPrefsFirefox, defaultViewport: { width: 1280, height: 800 } });
try {
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", ({ message }) => errors.push(message));
  const settled = () => page.waitForSelector('main[aria-busy="false"]');
  await page.goto(address);
  await settled();
  await page.select(".common-ground [name=players]", "3");
  await page.click(".common-ground [type=submit]");
  await (await page.waitForSelector("#hint")).click();
  await page.waitForSelector(".hinted");
  for (let presses = 0; await page.$("[data-move]"); presses++) {
    // Each press is well to the side of the last, or it would be the second of a double click.
    await page.click(".choices [data-move]", { offset: { x: 10 + 50 * (presses % 2), y: 15 } });
    await settled();
  }
  await page.waitForSelector(".path .chart");
  const shown = await page.evaluate(() => ({
    key: location.hash.slice(1),
    verdict: document.querySelector(".verdict").innerText,
    scores: [...document.querySelectorAll(".ending tbody td:last-child")].map(({ innerText }) => Number(innerText)),
  }));
  console.log(JSON.stringify({ ...shown, errors }));
} finally {
  await browser.close();
}
