/** `agora-world/fold`: all that a verifier needs, and safe to run in a browser. */
export { type Attestation, type Checks, verifyRemote } from "./attestation.ts";
export { type Checkpoint, isSignedBy } from "./checkpoint.ts";
export { Fold } from "./fold.ts";
export { decodeRecords, eventsOf, LogError, type LogEvent, type LogRecord, type Write } from "./record.ts";
export { Remote, RemoteError } from "./remote.ts";
export { stateHash } from "./state-hash.ts";
