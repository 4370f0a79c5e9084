package io.rocecm.testkit.conform;

/** What a listener may answer in a generated test, which has one connection at a time. */
final class CmModel {
    private enum State {
        NONE,
        REPLIED,
        ESTABLISHED,
        ENDED
    }

    private final Script script;
    private State state = State.NONE;
    private RcModel data;

    CmModel(Script script) {
        this.script = script;
        data = new RcModel(script);
    }

    void play(Move move) {
        switch (move.kind()) {
            case REQ -> request();
            case RTU -> confirm();
            case DREQ -> disconnect();
            case FALSE_END -> endFalsely(move.mishap());
            default -> connected().play(move);
        }
    }

    void finish() {
        if (state == State.NONE || state == State.ESTABLISHED) {
            connected().finish();
        }
    }

    RcModel connected() {
        if (state == State.REPLIED) {
            confirm();
        } else if (state != State.ESTABLISHED) {
            begin();
            script.add("connect", "", Rule.ACCEPT);
            state = State.ESTABLISHED;
        }
        return data;
    }

    private void begin() {
        if (state == State.ENDED) {
            script.add("close", "", null);
            script.nextConnection();
            data = new RcModel(script);
        }
    }

    /** A duplicate may draw the same REP or nothing. Anything else is in the way of the next answer. */
    private void request() {
        if (state == State.REPLIED || state == State.ESTABLISHED) {
            script.send("REQ again", "");
            return;
        }
        begin();
        script.send("REQ", "");
        script.expect(Rule.ACCEPT, "REP", "");
        state = State.REPLIED;
    }

    /** It may be the first, a duplicate, or overtaken by the DREQ. */
    private void confirm() {
        if (state == State.NONE) {
            request();
        }
        script.send("RTU", "");
        state = state == State.REPLIED ? State.ESTABLISHED : state;
    }

    private void disconnect() {
        if (state == State.NONE) {
            connected();
        }
        script.send("DREQ", "");
        script.expect(Rule.DISCONNECT, "DREP", "");
        state = State.ENDED;
    }

    private void endFalsely(int how) {
        connected();
        if (how > 1) {
            script.send(how % 2 == 0 ? "DREP" : "MRA", "");
            return;
        }
        script.send("DREQ", how == 0 ? "remoteQpn=$REP.localQpn+1" : "icrc=bad");
        script.expect(Rule.STAY, "no DREP", "");
    }
}
