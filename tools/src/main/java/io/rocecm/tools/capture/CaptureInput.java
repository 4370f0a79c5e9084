package io.rocecm.tools.capture;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.tools.output.Console;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.function.UnaryOperator;

/** A capture named on the command line, where {@code -} is standard input. Its failures and warnings carry the name. */
final class CaptureInput implements Closeable {
    private final String name;
    private final Console console;
    private final CaptureReader reader;

    CaptureInput(String file, Console console) throws IOException {
        this(CaptureFiles.of(file), console);
    }

    CaptureInput(CaptureFiles files, Console console) throws IOException {
        this.name = files.name();
        this.console = console;
        try {
            this.reader = files.open(UnaryOperator.identity());
        } catch (IOException e) {
            throw named(name, e);
        }
    }

    static String nameOf(String file) {
        return file.equals("-") ? "standard input" : file;
    }

    String name() {
        return name;
    }

    /** Moves to the next frame. At the end, warns if the file was cut short. */
    boolean next() throws IOException {
        try {
            if (reader.next()) {
                return true;
            }
        } catch (IOException e) {
            throw named(name, e);
        }
        reader.truncation().ifPresent(sentence -> console.warn(name + ": " + sentence));
        reader.skippedText().ifPresent(sentence -> console.warn(name + ": " + sentence));
        return false;
    }

    CapturedFrame frame() {
        return reader.frame();
    }

    static IOException named(String name, IOException fault) {
        return fault instanceof FileSystemException ? fault : new IOException(name + ": " + fault.getMessage(), fault);
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
