package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.rocecm.api.PrivateData;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.RejectReason;
import io.rocecm.codec.cm.Subject;
import io.rocecm.fsm.MachineRig.App;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Every input in every state and role, against the table in docs/protocol.md. */
class StateTableTest {
    private record Situation(State state, CmId.Role role, boolean queued, Function<MachineRig, App> reach) {
        /** What the table may call it. */
        List<String> names() {
            return queued
                    ? List.of(state + " (queued)")
                    : List.of(state.name(), state + " (" + role.name().toLowerCase(Locale.ROOT) + ")");
        }

        @Override
        public String toString() {
            return names().get(0) + " of a " + role;
        }
    }

    private record Row(List<String> states, List<String> inputs, List<String> sends, List<String> next) {
        boolean covers(Situation situation, String input) {
            return inputs.contains(input) && situation.names().stream().anyMatch(states::contains);
        }
    }

    private static final Map<String, BiConsumer<MachineRig, App>> INPUTS = new LinkedHashMap<>();
    private static final List<Situation> SITUATIONS = new ArrayList<>();

    static {
        INPUTS.put("REQ", (rig, app) -> rig.receive(MachineRig.req().build()));
        INPUTS.put(
                "stale REQ",
                (rig, app) -> rig.receive(MachineRig.req().localCommId(7).build()));
        INPUTS.put("REP", (rig, app) -> app.receive(App::rep));
        INPUTS.put(
                "stale REP",
                (rig, app) -> rig.quietly(rig.connect())
                        .receive(other -> other.rep().toBuilder().localCommId(7).build()));
        INPUTS.put("RTU", (rig, app) -> app.receive(App::rtu));
        INPUTS.put("MRA of REQ", (rig, app) -> rig.receive(app.mra(Subject.REQ)));
        INPUTS.put("MRA of REP", (rig, app) -> rig.receive(app.mra(Subject.REP)));
        INPUTS.put("REJ", (rig, app) -> rig.receive(app.rej(RejectReason.CONSUMER_REJECT)));
        INPUTS.put("REJ 10", (rig, app) -> rig.receive(app.rej(RejectReason.STALE_CONNECTION)));
        INPUTS.put(
                "withdrawal",
                (rig, app) -> rig.receive(app.rej(RejectReason.TIMEOUT).toBuilder()
                        .remoteCommId(0)
                        .additionalInfo(ByteBuffer.allocate(Long.BYTES)
                                .putLong(MachineRig.PEER_GUID)
                                .array())
                        .build()));
        INPUTS.put("DREQ", (rig, app) -> app.receive(App::dreq));
        INPUTS.put(
                "wrong DREQ",
                (rig, app) -> rig.receive(app.dreq().toBuilder().remoteQpn(999).build()));
        INPUTS.put(
                "old DREQ",
                (rig, app) -> rig.receive(Dreq.builder()
                        .localCommId(7)
                        .remoteCommId(8)
                        .remoteQpn(2)
                        .build()));
        INPUTS.put("DREP", (rig, app) -> app.receive(App::drep));
        INPUTS.put("timer", (rig, app) -> rig.machine.nextDeadline().ifPresent(rig.machine::expire));
        INPUTS.put("last timer", (rig, app) -> {
            app.id.retriesLeft = 0;
            rig.machine.nextDeadline().ifPresent(rig.machine::expire);
        });
        INPUTS.put("accept", (rig, app) -> app.accept());
        INPUTS.put("reject", (rig, app) -> rig.machine.reject(app.id, PrivateData.EMPTY, rig.now));
        INPUTS.put("end", (rig, app) -> app.end());
        // A server's queue pair is prepared only after accept.
        INPUTS.put("queue pair ready", (rig, app) -> app.accept().ready());
        INPUTS.put("queue pair failed", (rig, app) -> rig.machine.queuePairFailed(app.id, MachineRig.ENDED, rig.now));
        INPUTS.put("queue pair freed", (rig, app) -> {
            rig.freeQpns.add(99);
            rig.machine.queuePairFreed(rig.now);
        });
        INPUTS.put("first data", (rig, app) -> rig.machine.firstData(app.id, rig.now));

        client(State.IDLE, rig -> {
            rig.freeQpns.clear();
            return rig.connect();
        });
        SITUATIONS.add(new Situation(State.IDLE, CmId.Role.CLIENT, true, rig -> {
            fillTheWindow(rig);
            return rig.connect();
        }));
        client(State.REQ_SENT, MachineRig::connect);
        client(State.MRA_REQ_RCVD, rig -> rig.connect().receive(app -> app.mra(Subject.REQ)));
        client(State.REP_RCVD, rig -> rig.connect().receive(App::rep));
        client(State.MRA_REP_SENT, rig -> rig.connect().receive(App::rep).receive(App::rep));
        server(State.REQ_RCVD, MachineRig::request);
        server(
                State.MRA_REQ_SENT,
                rig -> rig.request().receive(app -> MachineRig.req().build()));
        server(State.REP_SENT, rig -> rig.request().accept().ready());
        server(State.MRA_REP_RCVD, rig -> rig.request().accept().ready().receive(app -> app.mra(Subject.REP)));
        client(State.STALE_WAIT, rig -> rig.connect().receive(app -> app.rej(RejectReason.STALE_CONNECTION)));
        server(
                State.STALE_WAIT,
                rig -> rig.request().accept().ready().receive(app -> app.rej(RejectReason.STALE_CONNECTION)));
        fromEstablished(CmId.Role.CLIENT, MachineRig::establishedClient);
        fromEstablished(CmId.Role.SERVER, MachineRig::establishedServer);
    }

    private static void fillTheWindow(MachineRig rig) {
        for (int i = 0; i < MachineRig.SETTINGS.maxInFlight(); i++) {
            rig.connect();
        }
    }

    private static void client(State state, Function<MachineRig, App> reach) {
        SITUATIONS.add(new Situation(state, CmId.Role.CLIENT, false, reach));
    }

    private static void server(State state, Function<MachineRig, App> reach) {
        SITUATIONS.add(new Situation(state, CmId.Role.SERVER, false, reach));
    }

    private static void fromEstablished(CmId.Role role, Function<MachineRig, App> established) {
        Function<MachineRig, App> timewait =
                established.andThen(app -> app.end().receive(App::drep));
        SITUATIONS.add(new Situation(State.ESTABLISHED, role, false, established));
        SITUATIONS.add(new Situation(State.DREQ_SENT, role, false, established.andThen(App::end)));
        SITUATIONS.add(new Situation(State.DREQ_SENT, role, true, rig -> {
            App app = established.apply(rig);
            fillTheWindow(rig);
            return app.end();
        }));
        SITUATIONS.add(new Situation(State.TIMEWAIT, role, false, timewait));
        SITUATIONS.add(new Situation(State.CLOSED, role, false, rig -> {
            App app = timewait.apply(rig);
            rig.fireTimer();
            return app;
        }));
    }

    @ParameterizedTest(name = "{0}")
    @FieldSource("SITUATIONS")
    void everyInputActsAsDocumentedAndThenLeavesNothingBehind(Situation situation) throws IOException {
        List<Row> table = table();
        for (String input : INPUTS.keySet()) {
            List<Row> rows =
                    table.stream().filter(row -> row.covers(situation, input)).toList();
            assertThatCode(() -> check(situation, input, rows)).as(input).doesNotThrowAnyException();
        }
    }

    private static void check(Situation situation, String input, List<Row> rows) {
        MachineRig rig = new MachineRig();
        App app = rig.quietly(situation.reach().apply(rig));
        assertThat(app.state()).isEqualTo(situation.state());
        assertThat(rows).hasSizeLessThan(2);
        List<String> otherwise = input.equals("old DREQ") ? List.of("DREP") : List.of();
        List<String> sends = rows.isEmpty() ? otherwise : rows.get(0).sends();
        List<String> next = rows.isEmpty() ? List.of() : rows.get(0).next();

        INPUTS.get(input).accept(rig, app);

        assertThat(rig.sent()).isEqualTo(sends);
        assertThat(app.state()).isEqualTo(next.isEmpty() ? situation.state() : State.valueOf(next.get(0)));
        assertThat(app.ending != null)
                .isEqualTo(Set.of(State.TIMEWAIT, State.CLOSED).contains(app.state()));

        rig.now = rig.machine.nextDeadline().orElse(rig.now);
        rig.machine.endAll(MachineRig.ENDED, rig.now);
        rig.runTimersOut();
        assertThat(app.ending).isNotNull();
        assertThat(rig.machine.commIdsInUse()).isZero();
        assertThat(rig.service.undecided).isEmpty();
        if (situation.state() != State.IDLE) {
            assertThat(rig.freeQpns).contains(2, 3, 4, 5, 6, 7);
        }
    }

    @Test
    void theTableNamesOnlyWhatIsTestedAndEveryStateIsTested() throws IOException {
        List<String> tested =
                SITUATIONS.stream().flatMap(each -> each.names().stream()).toList();
        assertThat(table()).isNotEmpty().allSatisfy(row -> {
            assertThat(row.states()).isSubsetOf(tested);
            assertThat(row.inputs()).isSubsetOf(INPUTS.keySet());
        });
        assertThat(State.values())
                .filteredOn(state -> !tested.contains(state.name()))
                .containsExactly(State.DREQ_RCVD);
    }

    private static List<Row> table() throws IOException {
        return Files.readAllLines(Path.of(System.getProperty("rocecm.root"), "docs", "protocol.md")).stream()
                .dropWhile(line -> !line.equals("| State | Input | Sends | Next |"))
                .skip(2)
                .takeWhile(line -> line.startsWith("|"))
                .map(line -> line.split("\\|", -1))
                .map(cells -> new Row(words(cells[1]), words(cells[2]), words(cells[3]), words(cells[4])))
                .toList();
    }

    private static List<String> words(String cell) {
        return cell.isBlank() ? List.of() : List.of(cell.strip().split(", "));
    }
}
