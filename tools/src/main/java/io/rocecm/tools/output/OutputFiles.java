package io.rocecm.tools.output;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a command's files. */
public final class OutputFiles {
    private OutputFiles() {}

    /** A failure names the file, which the one of a full disk otherwise does not. */
    public static void write(Path file, byte[] contents) throws IOException {
        try {
            Files.write(file, contents);
        } catch (FileSystemException named) {
            throw named;
        } catch (IOException e) {
            throw new IOException(file + ": cannot be written: " + e.getMessage(), e);
        }
    }

    public static void write(Path file, String text) throws IOException {
        write(file, text.getBytes(StandardCharsets.UTF_8));
    }
}
