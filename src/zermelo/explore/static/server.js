// The page's questions to the server, and the address, which holds all of the page's state.

export async function ask(question, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(`/api/${question}`, request);
  } catch {
    throw new Error("The server does not answer. Start it again with the same --port, and reload this page.");
  }
  if (response.status === 413) throw new Error("The request is past the limit of 1 MiB.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

// Entries that are empty are left out. Only a new step can be undone by Back.
export function writeAddress(entries, isNewStep) {
  const hash = new URLSearchParams(entries.filter(([, value]) => value)).toString();
  const address = hash ? `/#${hash}` : "/";
  if (isNewStep && hash !== location.hash.slice(1)) history.pushState(null, "", address);
  else history.replaceState(null, "", address);
}
