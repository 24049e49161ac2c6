# shellcheck shell=sh
# How Rowcast's JVM is found and started, from a checkout and from the archive alike. Reads JAVA_HOME and JAVA_OPTS.

fail() {
  echo "rowcast: $2" >&2
  exit "$1"
}

if [ -n "${JAVA_HOME:-}" ]; then
  java=$JAVA_HOME/bin/java
  [ -x "$java" ] || fail 2 "JAVA_HOME is $JAVA_HOME, which has no bin/java. Point it at Java 17 or newer."
else
  java=$(command -v java) || fail 2 "Java is not on the PATH. Install Java 17 or newer, or set JAVA_HOME."
fi

# In an ASCII locale the JVM can neither read other letters in arguments nor open files so named.
if [ "$(locale charmap 2>/dev/null)" = ANSI_X3.4-1968 ]; then
  export LC_ALL=C.UTF-8
fi

# Takes the folder of rowcast.jar, that of SQLite's native library, and the command's arguments.
launch() {
  program=$1
  native=$2
  shift 2
  set -- -jar "$program/rowcast.jar" "$@"
  set -f
  # shellcheck disable=SC2086 # JAVA_OPTS is a list of words.
  set -- ${JAVA_OPTS:-} "$@"

  # The JVM refuses two collectors, and an initial heap above the maximum.
  chosen="${JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-} ${_JAVA_OPTIONS:-}"
  case $chosen in
    *+UseG1GC* | *+UseParallelGC* | *+UseZGC* | *+UseShenandoahGC* | *+UseEpsilonGC*) ;;
    *) set -- -XX:+UseSerialGC "$@" ;;
  esac
  case $chosen in
    *-Xmx* | *HeapSize=* | *RAM*) ;;
    *) set -- -Xms64m "$@" ;;
  esac
  # Started later and inlining less, the optimising compiler takes a quarter of the time, and leaves the cores to the work.
  set -- -XX:FreqInlineSize=50 -XX:MaxInlineLevel=5 -XX:InlineSmallCode=800 \
    -XX:Tier4InvocationThreshold=15000 -XX:Tier4MinInvocationThreshold=2000 \
    -XX:Tier4CompileThreshold=40000 -XX:Tier4BackEdgeThreshold=200000 "$@"
  # Its counters for jstat would wake an idle node 20 times a second.
  set -- -XX:-UsePerfData "$@"
  [ ! -t 2 ] || set -- -Drowcast.terminal=true "$@"
  [ ! -f "$program/classes.jsa" ] || set -- "-XX:SharedArchiveFile=$program/classes.jsa" "$@"

  # Standard output is for results, so the JVM's own words go to standard error.
  exec "$java" -Xlog:disable '-Xlog:all=warning,cds*=off:stderr' -XX:+DisplayVMOutputToStderr \
    "-Dorg.sqlite.lib.path=$native" "$@"
}
