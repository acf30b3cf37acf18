import type { Endpoint } from "../data/types.ts";

export const LANGUAGES = { javascript: "JavaScript", python: "Python", go: "Go" };
export type Language = keyof typeof LANGUAGES;

const javascript = (name: string, parameters: string) => `// npm install standardwebhooks
import { createServer } from "node:http";
import { ${name} } from "standardwebhooks";

const webhook = new ${name}(${parameters});

createServer(async (request, response) => {
  try {
    // Verify the bytes as they arrived, before anything parses them.
    const body = Buffer.concat(await request.toArray());
    webhook.verify(body, request.headers, { jsonParse: false });
    console.log(request.headers["webhook-id"], body.toString());
    response.writeHead(204).end();
  } catch {
    response.writeHead(401).end();
  }
}).listen(process.env.PORT ?? 3000);`;

const PYTHON_HMAC = `# pip install flask standardwebhooks
import os
from flask import Flask, request
from standardwebhooks import Webhook, WebhookVerificationError

app = Flask(__name__)
webhook = Webhook(os.environ["WEBHOOK_SECRET"])

@app.post("/webhooks")
def receive():
    try:
        # Verify the bytes as they arrived, before anything parses them.
        webhook.verify(request.get_data(), dict(request.headers), json_parse=False)
    except WebhookVerificationError:
        return "", 401
    print(request.headers["webhook-id"], request.get_data())
    return "", 204`;

const pythonEd25519 = (id: string) => `# pip install flask cryptography
import base64, hashlib, os, time
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from flask import Flask, request

app = Flask(__name__)
key = Ed25519PublicKey.from_public_bytes(base64.b64decode(os.environ["WEBHOOK_SECRET"].removeprefix("whpk_")))

@app.post("/webhooks")
def receive():
    message_id, timestamp = request.headers["webhook-id"], request.headers["webhook-timestamp"]
    if not timestamp.isdecimal() or abs(time.time() - int(timestamp)) > 300:
        return "", 401
    digest = hashlib.sha256(f"${id}.{message_id}.{timestamp}.".encode() + request.get_data()).digest()
    for signature in request.headers["webhook-signature"].split():
        try:
            key.verify(base64.b64decode(signature.removeprefix("v2a,")), digest)
        except (InvalidSignature, ValueError):
            continue
        print(message_id, request.get_data())
        return "", 204
    return "", 401`;

interface GoScheme {
  imports: string[];
  keyPrefix: string;
  version: string;
  digest: string;
  check: string;
}

const GO_HMAC: GoScheme = {
  imports: ["crypto/hmac"],
  keyPrefix: "whsec_",
  version: "v1",
  digest: "hmac.New(sha256.New, key)",
  check: "hmac.Equal(signature, digest.Sum(nil))",
};

const GO_ED25519: GoScheme = {
  imports: ["crypto/ed25519"],
  keyPrefix: "whpk_",
  version: "v2a",
  digest: "sha256.New()",
  check: "ed25519.Verify(key, digest.Sum(nil), signature)",
};

const GO_IMPORTS = ["crypto/sha256", "encoding/base64", "io", "log", "net/http", "os", "strconv", "strings", "time"];

const go = ({ imports, keyPrefix, version, digest, check }: GoScheme, signedPrefix = "") => `package main

import (
${[...imports, ...GO_IMPORTS].map((name) => `\t"${name}"`).join("\n")}
)

func verified(key []byte, header http.Header, body []byte) bool {
	timestamp := header.Get("webhook-timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > 5*time.Minute {
		return false
	}
	digest := ${digest}
	io.WriteString(digest, ${signedPrefix}header.Get("webhook-id")+"."+timestamp+".")
	digest.Write(body)
	// There are two signatures while an old secret still signs.
	for _, text := range strings.Fields(header.Get("webhook-signature")) {
		signature, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, "${version},"))
		if err == nil && ${check} {
			return true
		}
	}
	return false
}

func main() {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(os.Getenv("WEBHOOK_SECRET"), "${keyPrefix}"))
	if err != nil || len(key) == 0 {
		log.Fatal("Set WEBHOOK_SECRET to the ${keyPrefix} value.")
	}
	http.HandleFunc("/webhooks", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || !verified(key, r.Header, body) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		log.Println(r.Header.Get("webhook-id"), string(body))
		w.WriteHeader(http.StatusNoContent)
	})
	log.Fatal(http.ListenAndServe(":3000", nil))
}`;

/** A whole receiver in each language, which takes its key from `WEBHOOK_SECRET`. */
export function snippetsFor({ id, signature }: Pick<Endpoint, "id" | "signature">): Record<Language, string> {
  if (signature === "hmac") {
    return { javascript: javascript("Webhook", "process.env.WEBHOOK_SECRET"), python: PYTHON_HMAC, go: go(GO_HMAC) };
  }
  return {
    javascript: javascript("WebhookAsymmetric", `"${id}", [process.env.WEBHOOK_SECRET]`),
    python: pythonEd25519(id),
    go: go(GO_ED25519, `"${id}."+`),
  };
}
