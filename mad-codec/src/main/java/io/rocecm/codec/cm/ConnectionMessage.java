package io.rocecm.codec.cm;

/** A message that names its connection by both ends' communication ids: any that follows a REQ. */
public sealed interface ConnectionMessage permits Rep, Rtu, Rej, Mra, Dreq, Drep, Lap, Apr {
    /** The sender's id for the connection. */
    int localCommId();

    /** The receiver's id for the connection. */
    int remoteCommId();

    /** The whole field: private data has no length on the wire. */
    byte[] privateData();
}
