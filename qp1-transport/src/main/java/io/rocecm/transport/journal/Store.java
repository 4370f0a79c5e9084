package io.rocecm.transport.journal;

import java.io.IOException;
import java.io.InputStream;

/** The bytes of a journal. Its methods block, and their calls never overlap. */
public interface Store {
    /** What messages call it. */
    String name();

    /** From the start. Call it once, before any write. */
    InputStream read() throws IOException;

    void append(byte[] bytes) throws IOException;

    /** Whatever happens, the store then holds all of the old bytes or all of these. */
    void replace(byte[] bytes) throws IOException;

    void close();
}
