// Requests to the server. A refusal is thrown with its words and its status.
const NO_ANSWER = "The server does not answer. Your game is kept; try again in a moment.";

export async function call(path, body, method = body ? "POST" : "GET") {
  const request = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Error(NO_ANSWER);
  });
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status });
  return reply;
}
