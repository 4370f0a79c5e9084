package io.rocecm.interop;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A program that runs in the background. Every wait is bounded, and fails with what the program has printed. */
class Program {
    private static final int LINES_SHOWN = 60;

    private final String title;
    private final Process process;
    private final List<String> lines = new ArrayList<>();
    private final List<String> errors = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private final Map<String, Integer> awaited = new HashMap<>();
    private Duration patience = Duration.ofSeconds(90);
    private @Nullable Integer status;

    Program(String title, ProcessBuilder command) {
        this.title = title;
        try {
            process = command.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Apart from the constructor, so that a subclass is complete before its first line comes. */
    final Program follow() {
        Thread errorReader = daemon(() -> read(process.errorReader(StandardCharsets.UTF_8), this::onError));
        daemon(() -> {
            read(process.inputReader(StandardCharsets.UTF_8), this::onLine);
            try {
                errorReader.join();
                onExit(process.waitFor());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        return this;
    }

    /** Changes the bound on each wait, which only guards against hangs. */
    final Program patience(Duration limit) {
        patience = limit;
        return this;
    }

    /** The next event of this name: the first call gives the first, the second call the second. */
    final synchronized Event await(String name) {
        int index = awaited.merge(name, 1, Integer::sum) - 1;
        return waitFor(
                name + " number " + (index + 1),
                () -> events(name).stream().skip(index).findFirst());
    }

    final List<Event> await(String name, int count) {
        return Stream.generate(() -> await(name)).limit(count).toList();
    }

    /** The first line that contains the text, on either stream. */
    final String awaitLine(String text) {
        return waitFor(
                "'" + text + "'",
                () -> Stream.concat(lines.stream(), errors.stream())
                        .filter(line -> line.contains(text))
                        .findFirst());
    }

    /** The exit status. All output has been read by then. */
    final int awaitExit() {
        return waitFor("its end", () -> Optional.ofNullable(status));
    }

    /** Waits for the end, and fails unless the status is 0. */
    final Program awaitSuccess() {
        if (awaitExit() != 0) {
            throw new AssertionError("failed: " + this);
        }
        return this;
    }

    /** All events so far, in order. */
    final synchronized List<Event> events() {
        return List.copyOf(events);
    }

    final synchronized List<Event> events(String name) {
        return events.stream().filter(event -> event.name().equals(name)).toList();
    }

    /** Standard output so far. In the guest it includes standard error. */
    final synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    final synchronized List<String> errors() {
        return List.copyOf(errors);
    }

    final long pid() {
        return process.pid();
    }

    final synchronized boolean isRunning() {
        return status == null;
    }

    /** Writes a line to standard input, which a program in the guest does not have. */
    final void tell(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new AssertionError("does not take input: " + this, e);
        }
    }

    /** Sends SIGTERM, and gives the exit status. */
    int terminate() {
        // Unlike Process.destroy, the handle leaves the output open.
        process.toHandle().destroy();
        return awaitExit();
    }

    /** Sends SIGKILL, to its children too, and waits for the end. */
    void kill() {
        cutOff();
    }

    /** Kills whatever runs on this side for the program. */
    final void cutOff() {
        List<ProcessHandle> children = process.descendants().toList();
        process.toHandle().destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
        process.onExit().orTimeout(patience.toSeconds(), TimeUnit.SECONDS).join();
        awaitExit();
    }

    synchronized void onLine(String line) {
        lines.add(line);
        Event.parse(line).ifPresent(events::add);
        notifyAll();
    }

    private synchronized void onError(String line) {
        errors.add(line);
        notifyAll();
    }

    final synchronized void onExit(int code) {
        if (status == null) {
            status = code;
        }
        notifyAll();
    }

    final synchronized <T> T waitFor(String what, Supplier<Optional<T>> result) {
        long deadline = System.nanoTime() + patience.toNanos();
        Optional<T> found = result.get();
        while (found.isEmpty()) {
            long left = deadline - System.nanoTime();
            if (status != null || left <= 0) {
                throw new AssertionError("waited in vain for " + what + " from " + this);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError("interrupted while waiting for " + what + " from " + this, e);
            }
            found = result.get();
        }
        return found.get();
    }

    @Override
    public final synchronized String toString() {
        String state = status == null ? "running" : "status " + status;
        return title + " (" + state + ")\n" + tail("  | ", lines) + tail("  ! ", errors);
    }

    private static String tail(String mark, List<String> all) {
        int hidden = Math.max(0, all.size() - LINES_SHOWN);
        StringBuilder text = new StringBuilder(hidden == 0 ? "" : mark + "(" + hidden + " earlier lines)\n");
        all.subList(hidden, all.size())
                .forEach(line -> text.append(mark).append(line).append('\n'));
        return text.toString();
    }

    private void read(BufferedReader reader, Consumer<String> sink) {
        try (reader) {
            reader.lines().forEach(sink);
        } catch (IOException | UncheckedIOException e) {
            onError("output was cut short: " + e);
        }
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "program-output");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
