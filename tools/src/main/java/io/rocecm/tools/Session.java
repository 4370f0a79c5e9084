package io.rocecm.tools;

import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.capture.file.PcapTap;
import io.rocecm.capture.file.PcapWriter;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An endpoint as {@link LiveOptions} describe it, with its device, its recording and its log. */
final class Session implements AutoCloseable {
    final EventLog log;

    private final LiveOptions options;
    /** One thread prints everything, so lines come in order and a slow reader cannot stall the protocol. */
    private final ScheduledThreadPoolExecutor printer = new ScheduledThreadPoolExecutor(1);

    private final Console console;
    private @Nullable PcapWriter recording;
    private @Nullable Transport transport;
    private @Nullable Endpoint endpoint;

    Session(LiveOptions options, Console console) {
        this.options = options;
        this.console = console;
        printer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        log = new EventLog(console, options.json, InstantSource.system());
    }

    /** Close the session even if this throws. */
    Endpoint open() throws IOException {
        transport = UdpTransport.open();
        if (options.pcap != null) {
            recording = PcapWriter.create(options.pcap);
            transport = transport.tappedBy(new PcapTap(recording, InstantSource.system()));
        }
        RoceEndpoint.Builder builder = RoceEndpoint.builder(transport).callbacks(printer);
        if (options.mtu != null) {
            builder.mtu(options.mtu);
        }
        if (options.guid != null) {
            builder.caGuid(options.guid.bits());
        }
        endpoint = builder.device(device()).open();
        return endpoint;
    }

    private QueuePairPort device() throws IOException {
        Values.QpnRange qpns = options.qpns;
        if (options.device == LiveOptions.Device.NONE) {
            return qpns == null ? QueuePairPort.none() : QueuePairPort.none(qpns.first(), qpns.last());
        }
        ErnicModel model = ErnicModel.create(options.generation);
        Ernic.Builder driver = Ernic.builder(model.registers())
                .generation(options.generation)
                .dma(model.dma())
                .warnings(console::warn);
        if (qpns != null) {
            driver.qpns(qpns.first(), qpns.last());
        }
        if (options.traceRegisters) {
            driver.trace(write -> printer.execute(() -> log.register(write)));
        }
        return driver.open();
    }

    /** Runs a task on the thread that runs the endpoint's callbacks, so that none of them can come before its end. */
    <T> T betweenCallbacks(Callable<T> task) throws IOException, InterruptedException {
        try {
            return printer.submit(task).get();
        } catch (ExecutionException e) {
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

    /** Disconnects every peer, and returns when the last line has been printed. */
    @Override
    public void close() throws IOException {
        if (endpoint != null) {
            endpoint.close();
        } else if (transport != null) {
            transport.close();
        }
        CompletableFuture.runAsync(printer::shutdown, printer).join();
        if (endpoint != null && options.counters) {
            log.counters(endpoint.counters());
        }
        if (recording != null) {
            recording.close();
        }
    }
}
