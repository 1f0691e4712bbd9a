// The second press of a double click or tap would land on whatever the first one put under the pointer.
const SECOND_PRESS = { ms: 900, pixels: 24 };
let last = null;

function isSecond({ timeStamp, clientX, clientY }) {
  const near = Math.hypot(clientX - last.clientX, clientY - last.clientY) < SECOND_PRESS.pixels;
  return near && timeStamp - last.timeStamp < SECOND_PRESS.ms;
}

/** A key press has no `detail`, and is never dropped. */
function dropIfSecond(press) {
  if (!press.detail || !press.target.closest("a, button")) return;
  if (last && !last.target.isConnected && isSecond(press)) {
    press.preventDefault();
    press.stopPropagation();
  } else {
    last = press;
  }
}

export const dropSecondPresses = () => addEventListener("click", dropIfSecond, { capture: true });
