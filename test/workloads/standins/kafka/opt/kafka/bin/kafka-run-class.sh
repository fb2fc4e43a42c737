#!/bin/bash
# Stands in for the distribution's script: the same variables, and the same need to write to LOG_DIR.
home=$(dirname "$0")/..
logs=${LOG_DIR:-$home/logs}
if [ "$1" = -loggc ]; then
	shift
	mkdir -p "$logs"
	gc_log=${KAFKA_GC_LOG_OPTS:--Xlog:gc:file=$logs/gc.log}
fi
exec java ${KAFKA_HEAP_OPTS:--Xmx256M} ${KAFKA_JVM_PERFORMANCE_OPTS:--XX:+UseG1GC} $gc_log -Dkafka.logs.dir="$logs" \
	${KAFKA_LOG4J_OPTS:--Dlog4j.configuration=file:$home/config/tools-log4j.properties} -cp "$home/libs/*" $KAFKA_OPTS "$@"
