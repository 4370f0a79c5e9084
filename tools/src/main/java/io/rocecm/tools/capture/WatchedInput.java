package io.rocecm.tools.capture;

import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.output.Console;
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
 * The bytes of a capture that may be long or live. It shows progress on a terminal, says when a pipe has gone quiet, and
 * ends early on a signal, so that what was read can still be reported.
 */
final class WatchedInput extends InputStream {
    private static final long TICK_MILLIS = 250;
    private static final int QUIET_TICKS = 4;
    /** What a signal leaves a pipe to deliver the frames that its writer, signalled too, flushes as it exits. */
    private static final long DRAIN_NANOS = 500_000_000;

    private static final long MEGABYTE = 1_000_000;

    private final InputStream in;
    /** Negative for a pipe. */
    private final long size;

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

    private WatchedInput(InputStream in, long size, CommandContext rocecm, Runnable whenQuiet) {
        this.in = in;
        this.size = size;
        this.console = rocecm.console;
        this.signalledAt = rocecm.interrupt.watch().thenApply(raised -> System.nanoTime());
        this.whenQuiet = whenQuiet;
    }

    /** Opens a file, or standard input for {@code -}. {@code whenQuiet} runs on the reading thread. */
    static WatchedInput open(String file, CommandContext rocecm, Runnable whenQuiet) throws IOException {
        if (file.equals("-")) {
            return new WatchedInput(System.in, -1, rocecm, whenQuiet);
        }
        Path path = Path.of(file);
        long size = Files.isRegularFile(path) ? Files.size(path) : -1;
        return new WatchedInput(Files.newInputStream(path), size, rocecm, whenQuiet);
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

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (isTimeToStop()) {
            throw interrupted();
        }
        int count = size < 0 ? readPipe(target, offset, length) : in.read(target, offset, length);
        bytesRead += Math.max(count, 0);
        showProgress();
        return count;
    }

    private boolean isTimeToStop() {
        stopped |= signalledAt.isDone() && (size >= 0 || System.nanoTime() - signalledAt.join() > DRAIN_NANOS);
        return stopped;
    }

    private int readPipe(byte[] target, int offset, int length) throws IOException {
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
        String ofTotal = size > 0 ? " of " + size / MEGABYTE + " MB (" + 100 * bytesRead / size + "%)" : " MB";
        console.err().print("\rrocecm: read " + bytesRead / MEGABYTE + ofTotal);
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
    public void close() throws IOException {
        hideProgress();
        pipeReader.shutdownNow();
        // Closing a pipe would wait for the read that was left behind.
        if (size >= 0 || !stopped) {
            in.close();
        }
    }
}
