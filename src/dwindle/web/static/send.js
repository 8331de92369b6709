// Requests to the server. A failure comes back as `{ error }`, like a refusal.

const WAITS = [0, 300, 900];

// A page on plain HTTP has no crypto.randomUUID.
export const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");

// Only a request with an id may be tried again, as the server counts that once.
export async function send(address, body, type = "application/json", waits = WAITS) {
  for (const wait of waits) {
    if (wait) await new Promise((resume) => setTimeout(resume, wait));
    try {
      const headers = { "content-type": type };
      const reply = await fetch(address, { method: "POST", headers, body, signal: AbortSignal.timeout(8000) });
      return await reply.json().catch(() => ({ error: "Something went wrong on the GM's computer. Look at its terminal." }));
    } catch {
      // Try again.
    }
  }
  return { unheard: true, error: "The table did not answer. Tap again when you are connected: it will count only once." };
}
