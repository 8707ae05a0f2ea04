// One player sounds at a time. Clips of one length in one figure also share their position.
(() => {
  const SAME_LENGTH = 0.1; // seconds
  const lastUsed = new WeakMap(); // for each figure, the player last started or moved

  function use(player) {
    const figure = player.closest("figure.listen");
    const previous = lastUsed.get(figure);
    if (figure) lastUsed.set(figure, player);
    return previous;
  }

  function follow(player, previous) {
    if (Math.abs(player.duration - previous.duration) < SAME_LENGTH)
      player.currentTime = previous.ended ? 0 : previous.currentTime;
  }

  function start({ target: player }) {
    if (player.paused) return; // stopped again before this event came
    for (const other of document.querySelectorAll("audio")) if (other !== player) other.pause();
    const previous = use(player);
    if (!previous || previous === player) return;
    if (player.readyState) follow(player, previous);
    else player.addEventListener("loadedmetadata", () => follow(player, previous), { once: true });
  }

  // A finished clip rewinds itself when it is started, which is not the reader's choice of place.
  function seek({ target: player }) {
    if (player.paused) use(player);
  }

  // Media events do not bubble, so they are caught on their way down.
  document.addEventListener("play", start, true);
  document.addEventListener("seeking", seek, true);
})();
