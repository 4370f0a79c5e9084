package io.rocecm.tools.capture;

import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.output.Console;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Watches the reading of a capture that may be long or live. It shows progress on a terminal, says when a pipe has gone quiet, and
 * ends early on a signal, so that what was read can still be reported.
 */
final class InputWatch implements AutoCloseable {
    private static final long TICK_MILLIS = 250;
    private static final int QUIET_TICKS = 4;
    /** What a signal leaves a pipe to deliver the frames that its writer, signalled too, flushes as it exits. */
    private static final long DRAIN_NANOS = 500_000_000;

    private static final long MEGABYTE = 1_000_000;

    /** Negative for a pipe. */
    private final long size;

    /** Several files are read twice. */
    private final int passes;

    private final Console console;
    private final CompletableFuture<Long> signalledAt;
    private final Runnable whenQuiet;
    private final boolean onTerminal = isErrorATerminal();
    /** A blocked read cannot be interrupted, so a pipe is read on a thread that can be left behind. */
    private final ExecutorService pipeReader = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "rocecm-input");
        thread.setDaemon(true);
        return thread;
    });

    private long bytesRead;
    private long nextProgressNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(2 * TICK_MILLIS);
    private boolean progressShown;
    private boolean stopped;

    /** {@code whenQuiet} runs on the reading thread. */
    InputWatch(CaptureFiles files, CommandContext rocecm, Runnable whenQuiet) throws IOException {
        this.size = files.size();
        this.passes = files.areSeveral() ? 2 : 1;
        this.console = rocecm.console;
        this.signalledAt = rocecm.interrupt.watch().thenApply(raised -> System.nanoTime());
        this.whenQuiet = whenQuiet;
    }

    InputStream watch(InputStream in) {
        return new Watched(in);
    }

    /** {@code System.console()} tells only of standard input and output, which are often redirected here. */
    private static boolean isErrorATerminal() {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException e) {
            return false;
        }
    }

    /** Ends the input here. */
    void stop() {
        stopped = true;
    }

    boolean wasStopped() {
        return stopped;
    }

    private boolean isTimeToStop() {
        stopped |= signalledAt.isDone() && (size >= 0 || System.nanoTime() - signalledAt.join() > DRAIN_NANOS);
        return stopped;
    }

    private int readPipe(InputStream in, byte[] target, int offset, int length) throws IOException {
        Future<Integer> count = pipeReader.submit(() -> in.read(target, offset, length));
        int ticks = 1;
        for (; !isTimeToStop(); ticks++) {
            try {
                return count.get(TICK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                if (ticks == QUIET_TICKS) {
                    whenQuiet.run();
                }
                showProgress();
            } catch (ExecutionException e) {
                throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                stop();
            }
        }
        if (ticks <= QUIET_TICKS) {
            throw interrupted();
        }
        // A quiet pipe has said all that it had, and pasted hex needs an end to give up its last frame.
        return -1;
    }

    /** To end the input instead, inside a frame, would pass for a capture that was cut short. */
    private static InterruptedIOException interrupted() {
        return new InterruptedIOException("interrupted");
    }

    private void showProgress() {
        if (!onTerminal || System.nanoTime() - nextProgressNanos < 0) {
            return;
        }
        nextProgressNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS);
        long done = bytesRead / passes;
        String ofTotal = size > 0 ? " of " + size / MEGABYTE + " MB (" + 100 * done / size + "%)" : " MB";
        console.err().print("\rrocecm: read " + done / MEGABYTE + ofTotal);
        console.err().flush();
        progressShown = true;
    }

    /** Clears the progress line, before anything else is printed. */
    void hideProgress() {
        if (progressShown) {
            progressShown = false;
            console.err().print("\r\033[K");
            console.err().flush();
        }
    }

    @Override
    public void close() {
        hideProgress();
        pipeReader.shutdownNow();
    }

    private final class Watched extends FilterInputStream {
        Watched(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (isTimeToStop()) {
                throw interrupted();
            }
            int count = size < 0 ? readPipe(in, target, offset, length) : in.read(target, offset, length);
            bytesRead += Math.max(count, 0);
            showProgress();
            return count;
        }

        @Override
        public void close() throws IOException {
            // Closing a pipe would wait for the read that was left behind.
            if (size >= 0 || !stopped) {
                in.close();
            }
        }
    }
}
