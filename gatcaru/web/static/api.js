// Requests to the server. A failure throws an Error whose message is for the user.

const GONE = "The review server has stopped. Your edits up to now are kept: " +
  "run gatcaru review again, and open the address that it prints.";

export async function fetchOk(path, options) {
  const response = await fetch(path, options).catch(error => {
    if (error.name === "AbortError") throw error;
  });
  if (!response || response.status === 403) throw Object.assign(new Error(GONE), { gone: true });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(error);
}

export const get = async path => (await fetchOk(path)).json();

export async function post(path, values = {}) {
  const body = JSON.stringify(values);
  const headers = { "Content-Type": "application/json" };
  // With `keepalive`, the last edit still arrives if the tab closes. It is limited to 64 kB.
  return (await fetchOk(path, { method: "POST", headers, body, keepalive: body.length < 15000 })).json();
}
