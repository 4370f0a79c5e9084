package io.rocecm.transport.route;

import static io.rocecm.api.ServiceAddress.formatHost;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.transport.Link;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a transport on the links that its bound addresses stand for, while the host changes. Confined to the loop. */
public final class BoundLinks {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration LAST_RETRY = Duration.ofSeconds(32);

    /** The transport. */
    public interface Holder {
        /** Starts to receive on the link's address. Returns false if the kernel lists it but does not yet allow that. */
        boolean hold(Link link) throws IOException;

        void release(InetAddress address);

        /** A link is held that {@link #bind} did not return, or not in this form. */
        void changed(Link link);

        /** Comes before the calls that follow from the change. */
        default void hostChanged(HostView view) {}
    }

    /**
     * An address that was bound, or a wildcard.
     *
     * @param nic the interface of a link-local address, whose scope id does not outlive it
     */
    private record Wish(InetAddress address, Optional<String> nic) {
        boolean covers(Link link, HostView view) {
            if (!Addresses.needsScope(address)) {
                return Addresses.standsFor(address, link.address());
            }
            Optional<String> now = view.scopeName(link.address());
            return address.equals(link.address()) && (nic.isEmpty() || now.isEmpty() || nic.equals(now));
        }
    }

    private final TableRouter router;
    private final Scheduler loop;
    private final Holder holder;
    private final Set<Wish> wishes = new LinkedHashSet<>();
    private final Map<InetAddress, Link> held = new LinkedHashMap<>();
    private final Map<InetAddress, Link> waiting = new LinkedHashMap<>();
    private final Set<InetAddress> reported = new HashSet<>();
    private HostTables.@Nullable Watch watch;
    private Scheduler.Timer retry = () -> {};
    private boolean closed;

    public BoundLinks(TableRouter router, Scheduler loop, Holder holder) {
        this.router = router;
        this.loop = loop;
        this.holder = holder;
    }

    public @Nullable Link get(InetAddress address) {
        return held.get(address);
    }

    public Collection<Link> all() {
        return held.values();
    }

    /** As {@code Transport.bind}. A failure leaves nothing more held than before. */
    public List<Link> bind(InetAddress local) throws IOException {
        Link known = held.get(local);
        if (known != null) {
            return List.of(known);
        }
        if (closed) {
            throw new BindException("the transport is closed");
        }
        HostView view = router.view();
        List<Link> links = view.linksSoFar(local);
        Set<InetAddress> before = Set.copyOf(held.keySet());
        try {
            for (Link link : links) {
                if (!hold(link) && !local.isAnyLocalAddress()) {
                    throw new BindException(Addresses.notOurs(local));
                }
            }
        } catch (IOException e) {
            List.copyOf(held.keySet()).stream()
                    .filter(address -> !before.contains(address))
                    .forEach(this::release);
            throw e;
        }
        wishes.add(new Wish(local, Optional.ofNullable(held.get(local)).flatMap(own -> view.scopeName(own.address()))));
        watch();
        return held.values().stream()
                .filter(link -> Addresses.standsFor(local, link.address()))
                .toList();
    }

    /** Starts to follow the host, as the first {@link #bind} does. */
    public void watch() {
        if (watch == null && !closed) {
            watch = router.watch(view -> loop.execute(() -> follow(view)));
        }
    }

    private void follow(HostView view) {
        if (closed) {
            return;
        }
        holder.hostChanged(view);
        Map<InetAddress, Link> wanted = wanted(view);
        for (Link old : List.copyOf(held.values())) {
            Link now = wanted.remove(old.address());
            if (now == null) {
                release(old.address());
            } else if (Addresses.scope(now.address()) != Addresses.scope(old.address())) {
                release(old.address());
                wanted.put(now.address(), now);
            } else if (!now.equals(old)) {
                held.put(now.address(), now);
                holder.changed(now);
            }
        }
        waiting.clear();
        waiting.putAll(wanted);
        reported.retainAll(wanted.keySet());
        holdWaiting(FIRST_RETRY);
    }

    /** Of several interfaces with the same address, the first has it. */
    private Map<InetAddress, Link> wanted(HostView view) {
        Map<InetAddress, Link> wanted = new LinkedHashMap<>();
        List<Link> present = view.present();
        for (Wish wish : wishes) {
            present.stream()
                    .filter(link -> wish.covers(link, view))
                    .forEach(link -> wanted.putIfAbsent(link.address(), link));
        }
        return wanted;
    }

    /** The kernel announces that an address is no longer tentative, but not that another program has left its port. */
    private void holdWaiting(Duration pause) {
        retry.cancel();
        for (Link link : List.copyOf(waiting.values())) {
            try {
                if (hold(link)) {
                    waiting.remove(link.address());
                    holder.changed(link);
                }
            } catch (IOException e) {
                if (reported.add(link.address())) {
                    Callbacks.report("cannot receive on " + formatHost(link.address()) + " for now", e);
                }
            }
        }
        if (!waiting.isEmpty() && !closed) {
            retry = loop.schedule(pause, () -> holdWaiting(pause.equals(LAST_RETRY) ? pause : pause.multipliedBy(2)));
        }
    }

    private boolean hold(Link link) throws IOException {
        if (!held.containsKey(link.address()) && holder.hold(link)) {
            held.put(link.address(), link);
        }
        return held.containsKey(link.address());
    }

    private void release(InetAddress address) {
        held.remove(address);
        holder.release(address);
    }

    /** Stops following. What the holder has opened is its own to close. */
    public void close() {
        closed = true;
        held.clear();
        retry.cancel();
        if (watch != null) {
            watch.close();
        }
    }
}
