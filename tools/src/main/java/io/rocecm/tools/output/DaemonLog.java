package io.rocecm.tools.output;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.host.daemon.LogSubject;
import io.rocecm.host.daemon.Observer;
import io.rocecm.host.json.JsonEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.function.Supplier;

/** The daemon's log. Each line stands alone, with its time, its peer and its QPNs, so that grep finds a whole story. */
public final class DaemonLog implements Observer {
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter();

    private final EventLog events;
    private final InstantSource clock;

    public DaemonLog(EventLog events, InstantSource clock) {
        this.events = events;
        this.clock = clock;
    }

    public void serving(Path socket) {
        events.print(
                () -> events.event("serving").with("socket", socket.toString()), () -> now() + "serving on " + socket);
    }

    @Override
    public void requested(Supplier<LogSubject> subject, JsonEvent event) {
        print(subject.get(), event, () -> "request");
    }

    @Override
    public void established(Supplier<LogSubject> subject, JsonEvent event, Connection connection, Duration setUp) {
        print(subject.get(), event, () -> "established: " + EventLog.agreed(connection));
    }

    @Override
    public void adopted(Supplier<LogSubject> subject, JsonEvent event, Connection connection) {
        print(subject.get(), event, () -> "adopted: " + EventLog.agreed(connection));
    }

    @Override
    public void ended(Supplier<LogSubject> subject, JsonEvent event, Ending ending, boolean wasEstablished) {
        print(subject.get(), event, ending::text);
    }

    @Override
    public void troubled(Supplier<LogSubject> subject, String text) {
        print(subject.get(), new JsonEvent("warning", fields -> fields.with("text", text)), () -> text);
    }

    @Override
    public void clientLeft(String client, String why) {
        events.print(
                () -> events.event("left").with("client", client).with("text", why),
                () -> now() + "client " + client + " has left: " + why);
    }

    private void print(LogSubject subject, JsonEvent event, Supplier<String> words) {
        events.print(
                () -> {
                    JsonLine line = events.line(event);
                    subject.writeTo(line);
                    return line;
                },
                () -> now() + describe(subject) + ": " + words.get());
    }

    private static String describe(LogSubject subject) {
        StringBuilder text = new StringBuilder();
        subject.connection().ifPresent(number -> text.append('#').append(number).append(' '));
        text.append("peer ").append(subject.peer());
        subject.localQpn().ifPresent(qpn -> text.append(", QPN ").append(qpn));
        subject.remoteQpn().ifPresent(qpn -> text.append(", its QPN ").append(qpn));
        return subject.client().isEmpty() ? text.toString() : text + ", client " + subject.client();
    }

    private String now() {
        return time(clock.instant()) + " ";
    }

    public static String time(Instant time) {
        return TIME.format(time);
    }
}
