# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: maven, names: pom.xml testng.xml}
  - {format: arguments, runner: maven, names: maven.config}
  - {format: gradle, names: build.gradle build.gradle.kts}

test_config:
  test_files: '(?:^|/)(?:Test\w*|\w+(?:Tests?|TestCase))\.(?:java|kt)$|Spec\.kt$'
  shared_with: kotlin
  other_commands: 'mvnw?|gradlew?(?: (?:-\S+|clean|assemble|compile\w*|classes|jar))*$'
  runners:
    maven:
      command: 'mvnw?(?:\.cmd)?(?= (?:\S+ )*(?:test|verify|package|install|deploy|integration-test)(?: |$))'
      variables: MAVEN_ARGS
      respell: {'^-D': ''}
      options:
        off_switch: >-
          skip skipTests skipExec maven.test.skip maven.test.skip.exec testFailureIgnore maven.test.failure.ignore
          --fail-never -fn
        only_classes: test includes
        except_classes: excludes surefire.excludes
        only_tags: groups includeTags
        except_tags: excludedGroups excludeTags
        only_package: -pl --projects
        retries: rerunFailingTestsCount surefire.rerunFailingTestsCount
    gradle:
      command: 'gradlew?(?:\.bat)?(?= (?:(?!-x )\S+ |-x \S+ )*\S*(?:[tT]est|allTests|check|build)(?: |$))'
      respell: {'^-D': ''}
      options:
        only_classes: --tests include setIncludes includeTestsMatching kotest.filter.specs
        except_classes: exclude excludes setExcludes
        except_tests: excludeTestsMatching
        only_tags: includeTags includeCategories includeGroups kotest.tags
        except_tags: excludeTags excludeCategories excludeGroups
        except_task: -x --exclude-task
        off_switch: ignoreFailures setIgnoreFailures -m --dry-run --test-dry-run dryRun
        on_switch: enabled isEnabled setEnabled onlyIf
        retries: maxRetries
