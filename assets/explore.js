// Getting about the main page: the tabs lie below the fold, and many controls come before them.
document.addEventListener("click", (event) => {
  if (event.target.matches("#tabs input")) document.getElementById("tabs").scrollIntoView();
  if (event.target.matches(".skip")) document.querySelector(event.target.value).focus();
});
