package io.rocecm.tools;

import io.rocecm.api.Endpoint;
import io.rocecm.capture.file.PcapTap;
import io.rocecm.capture.file.PcapWriter;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An endpoint as {@link LiveOptions} describe it, with its device, its recording and its log. */
final class Session implements AutoCloseable {
    final EventLog log;

    private final LiveOptions options;
    /** One thread prints everything, so lines come in order and a slow reader cannot stall the protocol. */
    private final ScheduledThreadPoolExecutor printer = new ScheduledThreadPoolExecutor(1);

    private Executor callbacks = printer;
    private final Rig rig;
    private @Nullable RecordingFile recordingFile;
    private @Nullable PcapWriter recording;
    private @Nullable Endpoint endpoint;

    Session(LiveOptions options, Console console) {
        this.options = options;
        printer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        log = new EventLog(console, options.json, InstantSource.system());
        rig = new Rig(options, console::warn, write -> printer.execute(() -> log.register(write)));
    }

    /** For commands that print nothing for each connection, and so need not pay for a second thread. */
    Session withCallbacksOnTheLoop() {
        callbacks = Runnable::run;
        return this;
    }

    /** Close the session even if this throws. */
    Endpoint open() throws IOException {
        options.check();
        if (options.via.kind() == Carrier.Kind.IWARP) {
            endpoint = options.iwarp.toBuilder().callbacks(callbacks).open();
            return endpoint;
        }
        if (options.pcap != null) {
            recordingFile = new RecordingFile(options.pcap);
            recording = PcapWriter.create(recordingFile);
        }
        RoceEndpoint.Builder builder = rig.open(this::recorded).callbacks(callbacks);
        if (options.mtu != null) {
            builder.mtu(options.mtu);
        }
        if (options.guid != null) {
            builder.caGuid(options.guid.bits());
        }
        endpoint = builder.open();
        return endpoint;
    }

    /** Replaces the file of {@code --pcap} now, and not only when the first frame passes or the session ends. */
    void startRecording() throws IOException {
        if (recording != null) {
            recording.flush();
        }
    }

    /** For a command that turns out to be unusable. */
    void spareRecording() {
        if (recordingFile != null) {
            recordingFile.spare();
        }
    }

    private Transport recorded(Transport wire) {
        return recording == null ? wire : wire.tappedBy(new PcapTap(recording, InstantSource.system()));
    }

    /** Runs a task on the thread that runs the endpoint's callbacks, so that none of them can come before its end. */
    <T> T betweenCallbacks(Callable<T> task) throws IOException, InterruptedException {
        try {
            return printer.submit(task).get();
        } catch (ExecutionException e) {
            spareRecording();
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw e.getCause() instanceof IOException io ? io : new IOException(e.getCause());
        }
    }

    /** Runs a task on that thread later, unless the session is closed first. */
    @SuppressWarnings("FutureReturnValueIgnored") // These tasks only call the endpoint.
    void after(Duration delay, Runnable task) {
        printer.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Such as {@code bad-icrc 3, send-failed 1}; empty if no frame was dropped. */
    String drops() {
        return rig.withModelDrops(Objects.requireNonNull(endpoint).counters()).entrySet().stream()
                .filter(count -> count.getKey().contains("dropped.") && count.getValue() > 0)
                .map(count -> count.getKey().replace("dropped.", "") + " " + count.getValue())
                .collect(Collectors.joining(", "));
    }

    /** Disconnects every peer, and returns when the last line has been printed. */
    @Override
    public void close() throws IOException {
        if (endpoint != null) {
            endpoint.close();
            rig.finish();
        } else {
            rig.abandon();
            spareRecording();
        }
        CompletableFuture.runAsync(printer::shutdown, printer).join();
        if (endpoint != null && options.counters) {
            log.counters(rig.withModelDrops(endpoint.counters()));
        }
        if (recording != null) {
            recording.close();
        }
    }
}
