package kafka

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// Kafka's own log settings also write files, and never delete one. Ours go to the console alone.
// Kafka 3 reads those for Log4j 1, and Kafka 4 those for Log4j 2, so each pod has both.
const (
	log4j1File = "/tmp/log4j.properties"
	log4j2File = "/tmp/log4j2.properties"
	logPattern = "[%d] %p %m (%c)%n"
)

func logEnv() []corev1.EnvVar {
	return []corev1.EnvVar{
		// Kafka 4's scripts take a value that ends in a Log4j 1 file as a wish for that version.
		{Name: "KAFKA_LOG4J_OPTS", Value: "-Dlog4j.configuration=file:" + log4j1File + " -Dlog4j2.configurationFile=" + log4j2File},
		// Any value turns off the garbage collector's files, which take up to a gigabyte.
		{Name: "KAFKA_GC_LOG_OPTS", Value: "-Dgc.log=none"},
	}
}

// writeLogSettings returns the shell commands that write both files.
func writeLogSettings() []string {
	log4j1 := properties{
		"log4j.rootLogger":                                "INFO, console",
		"log4j.appender.console":                          "org.apache.log4j.ConsoleAppender",
		"log4j.appender.console.layout":                   "org.apache.log4j.PatternLayout",
		"log4j.appender.console.layout.ConversionPattern": logPattern,
	}
	log4j2 := properties{
		"rootLogger.level":                   "INFO",
		"rootLogger.appenderRef.console.ref": "console",
		"appender.console.type":              "Console",
		"appender.console.name":              "console",
		"appender.console.layout.type":       "PatternLayout",
		"appender.console.layout.pattern":    logPattern,
	}
	const write = "printf %%s '%s' >%s"
	return []string{fmt.Sprintf(write, log4j1, log4j1File), fmt.Sprintf(write, log4j2, log4j2File)}
}
