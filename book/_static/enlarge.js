// A tap, Enter or Space opens a figure over the page. Another, or Escape, closes it.
addEventListener("DOMContentLoaded", () => {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.ariaLabel = "Enlarged figure";
  dialog.innerHTML = '<button type="button">Close</button><img>';
  dialog.onclick = () => dialog.close();
  document.body.append(dialog);

  for (const image of document.querySelectorAll("article figure img")) {
    Object.assign(image, { tabIndex: 0, role: "button", ariaHasPopup: "dialog" });
    image.onclick = (event) => {
      event.preventDefault(); // Sphinx links a scaled image to its file
      Object.assign(dialog.querySelector("img"), { src: image.src, alt: image.alt });
      dialog.showModal();
    };
    image.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") image.onclick(event);
    };
  }
});
