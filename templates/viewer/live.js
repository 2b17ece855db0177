// Under `lineagec view --watch`: show the errors of the last save, and reload when the server has a newer page.

const MILLISECONDS_BETWEEN_LOOKS = 500;

function followServer({ version, errors }, camera) {
  byId("errors").hidden = !errors;
  byId("errors").querySelector("pre").textContent = errors;
  if (history.state?.camera) Object.assign(camera, history.state.camera).panBy(0, 0);

  async function look() {
    const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
    byId("live").textContent = answer ? "watching" : "not watching";
    if (!answer?.ok || answer.headers.get("ETag") === `"${version}"`) {
      return setTimeout(look, MILLISECONDS_BETWEEN_LOOKS * (answer ? 1 : 10));
    }
    history.replaceState({ camera: { x: camera.x, y: camera.y, scale: camera.scale } }, "");
    location.reload();
  }
  byId("live").hidden = false;
  look();
}
