package io.rocecm.interop;

/** Our part in a connection with Linux. */
enum Role {
    CLIENT,
    SERVER;

    /** Both ends of one attempt. */
    record Ends(Program ours, Program linux) {}

    /** Starts the listener and then the client, over IPv4. */
    Ends start(Lab lab, String ourOptions, String linuxOptions) {
        return start(lab, Lab.US, Lab.LINUX, ourOptions, linuxOptions);
    }

    /** Our end stays connected until Linux disconnects, unless its options have a {@code --hold}. */
    Ends start(Lab lab, String ourHost, String linuxHost, String ourOptions, String linuxOptions) {
        int port = Lab.freshPort();
        if (this == SERVER) {
            Program ours = lab.listen(ourHost, port, ourOptions);
            return new Ends(ours, lab.linuxConnect(ourHost, port, linuxOptions));
        }
        Program linux = lab.linuxListen(linuxHost, port, linuxOptions);
        String hold = ourOptions.contains("--hold") ? "" : " --hold 10m";
        return new Ends(lab.connect(linuxHost, port, ourOptions + hold), linux);
    }
}
