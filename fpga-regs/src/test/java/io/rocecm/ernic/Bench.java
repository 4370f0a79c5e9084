package io.rocecm.ernic;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.MacAddress;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.AddressText;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.Executor;

/** The driver over plain memory, on a simulated clock. The test plays the hardware. */
final class Bench implements Scheduler, QueuePairPort.Events {
    static final QueuePair AGREED = new QueuePair(2, 0x123, 0x123456, 0xABCDEF, 1024, 16, 16, 7, 7, 13, 0);
    static final Route ROUTE = route("192.168.1.10", "192.168.1.20");

    final RegisterWindow window;
    final DmaMemory memory = DmaMemory.inMemory(64 << 20, 0x2000_0000);
    final List<RegisterWrite> trace = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    Ernic ernic;

    private final Generation generation;
    private final TreeMap<Long, Runnable> timers = new TreeMap<>();
    private long now;

    Bench(Generation generation) {
        this(generation, RegisterWindow.inMemory(generation.windowSize()));
    }

    Bench(Generation generation, RegisterWindow window) {
        this.generation = generation;
        this.window = window;
    }

    static InetAddress ip(String text) {
        return AddressText.parse(text);
    }

    static Route route(String local, String peer) {
        MacAddress localMac = MacAddress.parse("00:0a:35:01:02:03");
        return new Route(ip(local), ip(peer), localMac, MacAddress.parse("02:11:22:33:44:55"), OptionalInt.empty(), 64);
    }

    Ernic.Builder withoutDma() {
        return Ernic.builder(window).generation(generation).trace(trace::add).warnings(warnings::add);
    }

    Ernic.Builder withDma() {
        return withoutDma().dma(memory);
    }

    void open(Ernic.Builder builder) throws IOException {
        ernic = builder.open();
        ernic.attach(this);
    }

    Optional<Reservation> tryReserve(ErnicOptions options) {
        return ernic.reserve(ConnectionOptions.builder().deviceOptions(options).build(), this);
    }

    Reservation reserve(ErnicOptions options) {
        return tryReserve(options).orElseThrow();
    }

    Reservation connect(ErnicOptions options) {
        Reservation reservation = reserve(options);
        var prepared = reservation.prepare(AGREED, ROUTE);
        advance(Duration.ofMillis(1));
        assertThat(prepared).isCompleted();
        return reservation;
    }

    List<String> writes() {
        return trace.stream()
                .map(write -> "%x=%08x".formatted(write.offset(), write.value()))
                .toList();
    }

    void advance(Duration time) {
        long end = now + time.toNanos();
        while (!timers.isEmpty() && timers.firstKey() <= end) {
            now = timers.firstKey();
            timers.remove(now).run();
        }
        now = end;
    }

    boolean isIdle() {
        return timers.isEmpty();
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        long due = now + delay.toNanos();
        while (timers.putIfAbsent(due, task) != null) {
            due++;
        }
        long key = due;
        return () -> timers.remove(key, task);
    }

    @Override
    public void execute(Runnable task) {
        schedule(Duration.ZERO, task);
    }

    @Override
    public Executor workers() {
        return this;
    }

    @Override
    public void firstData() {
        events.add("first data");
    }

    @Override
    public void failed(String why) {
        events.add(why);
    }
}
