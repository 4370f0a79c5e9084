package io.rocecm.transport.raw;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.Stages;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a port open on an interface that comes and goes. Confined to the loop, whose workers open and close ports. */
final class PortKeeper {
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Scheduler loop;
    private final EthernetPort.Opener opener;
    private final Consumer<byte[]> onFrame;
    private final Runnable onSendFailed;
    private final Set<InetAddress> claims = new HashSet<>();
    private Optional<OpenedDevice> wanted;
    private @Nullable EthernetPort port;
    /** While a worker is replacing the port. */
    private @Nullable CompletableFuture<Optional<EthernetPort>> next;

    private Scheduler.Timer retry = () -> {};
    private boolean reported;
    private boolean closed;

    PortKeeper(
            Scheduler loop,
            EthernetPort.Opener opener,
            OpenedDevice device,
            EthernetPort first,
            Consumer<byte[]> onFrame,
            Runnable onSendFailed) {
        this.loop = loop;
        this.opener = opener;
        this.onFrame = onFrame;
        this.onSendFailed = onSendFailed;
        wanted = Optional.of(device);
        port = first;
    }

    void start() {
        EthernetPort started = port;
        if (started != null) {
            started.start(loop, onFrame, onSendFailed, failure -> {
                if (started.equals(port)) {
                    retryLater(failure);
                }
            });
            claims.forEach(started::claim);
        }
    }

    /** Returns false if there is no port, or too many frames are waiting. */
    boolean send(byte[] frame) {
        return port != null && port.send(frame);
    }

    void claim(InetAddress address) {
        claims.add(address);
        if (port != null) {
            port.claim(address);
        }
    }

    void unclaim(InetAddress address) {
        claims.remove(address);
        if (port != null) {
            port.unclaim(address);
        }
    }

    /** Empty while the interface is away or down, where libpcap would look for it a thousand times a second. */
    void follow(Optional<OpenedDevice> device) {
        if (!device.equals(wanted)) {
            wanted = device;
            reported = false;
            replace();
        } else if (port != null) {
            // An address cannot be claimed while it is tentative.
            claims.forEach(port::claim);
        }
    }

    private void replace() {
        retry.cancel();
        if (next != null) {
            return;
        }
        EthernetPort old = port;
        Optional<OpenedDevice> device = wanted;
        port = null;
        CompletableFuture<Optional<EthernetPort>> opening = CompletableFuture.supplyAsync(
                () -> {
                    if (old != null) {
                        old.close();
                    }
                    return device.map(this::open);
                },
                loop.workers());
        next = opening;
        Stages.await(
                () -> opening,
                loop,
                opened -> replaced(device, opened.orElse(null), this::start),
                failure -> replaced(device, null, () -> retryLater(failure)));
    }

    private EthernetPort open(OpenedDevice device) {
        try {
            return opener.open(device.name(), device.promiscuous());
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    private void replaced(Optional<OpenedDevice> device, @Nullable EthernetPort opened, Runnable ifStillWanted) {
        if (closed) {
            return;
        }
        next = null;
        port = opened;
        if (device.equals(wanted)) {
            ifStillWanted.run();
        } else {
            replace();
        }
    }

    /** Usually the kernel's notice of the cause comes first, and then there is nothing to report. */
    private void retryLater(Throwable failure) {
        retry = loop.schedule(RETRY, () -> {
            if (!reported) {
                reported = true;
                wanted.ifPresent(
                        device -> Callbacks.report("cannot receive on " + device.name() + " for now", failure));
            }
            replace();
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A port that failed to open needs no closing.
    void close() {
        closed = true;
        retry.cancel();
        if (next != null) {
            next.thenAccept(opened -> opened.ifPresent(EthernetPort::close));
        }
        if (port != null) {
            port.close();
            port = null;
        }
    }
}
