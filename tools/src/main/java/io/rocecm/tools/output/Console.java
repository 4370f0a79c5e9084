package io.rocecm.tools.output;

import io.rocecm.capture.internal.Outlet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Results on standard output and all else on standard error, in whole flushed lines of UTF-8. It waits for their readers
 * until {@link #stopWaiting}. Thread-safe.
 */
public final class Console {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private final Outlet results;
    private final Outlet remarks;
    private final PrintWriter out;
    private final PrintWriter err;
    private volatile boolean live;
    private volatile boolean writeFailed;

    public Console(OutputStream out, OutputStream err) {
        results = new Outlet(out, new ResultLosses());
        remarks = new Outlet(err, new RemarkLosses());
        this.out = new PrintWriter(new Records(results), true, StandardCharsets.UTF_8);
        this.err = new PrintWriter(new Records(remarks), true, StandardCharsets.UTF_8);
    }

    /** For a command with peers to answer: from now on lines go to a backlog, and are dropped when that is full. */
    public void stopWaiting() {
        live = true;
        results.stopWaiting();
        remarks.stopWaiting();
    }

    public void line(String text) {
        out.println(printable(text));
    }

    public void line(JsonLine json) {
        out.println(json);
    }

    public void warn(String text) {
        err.println("rocecm: " + printable(text));
    }

    /** Says that a file could not be written, which makes the exit status 2. */
    public void writeFailed(String text) {
        writeHasFailed();
        warn(text);
    }

    /** The same, when it has been said already. */
    public void writeHasFailed() {
        writeFailed = true;
    }

    /** Whether results go nowhere: their reader has gone, or a write has failed. */
    public boolean isClosed() {
        return results.failure().isPresent();
    }

    /** Whether the reader of results has gone, as {@code head} does when it has had enough. */
    public boolean readerHasGone() {
        return isClosed() && failureOf(results).isEmpty();
    }

    /** Completes when the results so far have been written, or have failed to be. */
    public CompletableFuture<Void> written() {
        return results.written();
    }

    /** Says a last thing, and does not wait long for that: nobody may be reading. */
    public void lastWords(String text, Duration patience) {
        remarks.stopWaiting();
        remarks.write(("rocecm: " + printable(text) + "\n").getBytes(StandardCharsets.UTF_8));
        remarks.written()
                .copy()
                .completeOnTimeout(null, patience.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    /**
     * Waits for each reader as long as patience lasts. Returns whether no write has failed.
     *
     * @param explained whether the command has had its one line about a failure already
     */
    public boolean finish(Supplier<CompletableFuture<?>> patience, boolean explained) {
        out.flush();
        results.finish(patience.get());
        if (!live && !explained && !writeFailed) {
            failureOf(results).ifPresent(this::resultsFailed);
        }
        err.flush();
        remarks.finish(patience.get());
        return !writeFailed
                && failureOf(results).isEmpty()
                && failureOf(remarks).isEmpty();
    }

    /** For {@link System#setErr}, so that the libraries' logs do not wait for a reader either. */
    public PrintStream errorStream() {
        return new PrintStream(new Records(remarks), true, StandardCharsets.UTF_8);
    }

    public PrintWriter out() {
        return out;
    }

    public PrintWriter err() {
        return err;
    }

    /** Text from users, files and packets must not steer the terminal. */
    public static String printable(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> String.format("\\\\u%04x", found.group().codePointAt(0)));
    }

    private static Optional<IOException> failureOf(Outlet outlet) {
        return outlet.failure().filter(fault -> !(fault instanceof StandardStream.ReaderGoneException));
    }

    private void resultsFailed(IOException fault) {
        writeFailed("standard output: cannot be written: " + fault.getMessage());
    }

    private final class ResultLosses implements Outlet.Observer {
        @Override
        public void dropping() {
            warn("standard output is not being read, so lines are being dropped");
        }

        @Override
        public void dropped(long lines) {
            warn("standard output was not read in time; lines dropped: " + lines);
        }

        @Override
        public void failed(IOException fault) {
            if (live) {
                failureOf(results).ifPresent(Console.this::resultsFailed);
            }
        }
    }

    private final class RemarkLosses implements Outlet.Observer {
        /** Not through {@link #err}, whose lock a thread that waits for the outlet may hold. */
        @Override
        public void dropped(long lines) {
            String text = "rocecm: standard error was not read in time; lines dropped: " + lines + "\n";
            remarks.write(text.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Makes one record of all that is written between two flushes. */
    private static final class Records extends ByteArrayOutputStream {
        private final Outlet outlet;

        Records(Outlet outlet) {
            this.outlet = outlet;
        }

        @Override
        public synchronized void flush() {
            if (size() > 0) {
                byte[] record = toByteArray();
                reset();
                outlet.write(record);
            }
        }
    }
}
