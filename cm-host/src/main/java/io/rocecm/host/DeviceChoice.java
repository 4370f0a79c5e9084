package io.rocecm.host;

import java.nio.file.Path;

/** Where queue pairs are programmed. */
public sealed interface DeviceChoice {
    /** The devices that are not hardware. */
    enum Builtin implements DeviceChoice {
        MODEL,
        /** The registers of the design in a bench. */
        SIM,
        NONE
    }

    /** A place in a file that can be mapped. As a device, an ERNIC's registers. */
    record Mapped(Path path, long offset) implements DeviceChoice {}
}
