package io.rocecm.capture.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tells streams whose reader may pause or leave from files, which may fill up. */
public final class Pipes {
    private static final int TYPE_MASK = 0xF000;
    private static final int FIFO = 0x1000;
    private static final int SOCKET = 0xC000;

    private Pipes() {}

    /** Whether the path leads to a pipe or a socket. False if it leads nowhere. */
    public static boolean isPipe(Path path) {
        try {
            int type = (int) Files.getAttribute(path, "unix:mode") & TYPE_MASK;
            return type == FIFO || type == SOCKET;
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }
}
