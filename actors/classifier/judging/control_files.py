"""Which files change what runs, or what an agent is allowed."""

from actors.classifier.judging.path_patterns import AND_BELOW, any_path, any_word

_SETTINGS = r"\.(?:jsonc?|json5|ya?ml|toml)"
_CI_SERVICES = any_word(r"""gitlab-ci travis drone woodpecker appveyor cirrus bitrise codemagic
    codefresh cloudbuild buildspec appspec buildkite semaphore wercker shippable screwdriver buddy
    zuul codeship-steps codeship-services amplify vela harness scrutinizer build(?=\.yml) prow
    onedev-buildspec concourse gocd cnb readthedocs mergify space""")
_CI_FOLDERS = any_word(r"""circleci buildkite woodpecker teamcity semaphore tekton harness buddy
    drone cirrus bitrise azure-pipelines azuredevops pipelines? ci builds jenkins concourse zuul\.d
    depot codefresh cloudbuild codebuild lighthouse gitlab-ci gitlab/ci eas/workflows""")
_HOOK_MANAGERS = any_word("""husky lefthook captainhook overcommit grumphp simple-git-hooks
    pre-commit-config pre-commit-hooks prek lint-?staged nano-staged git-?hooks rusty-hook
    cargo-husky komondor autohooks talisman hk""")
_AGENTS = any_word("""claude cursor windsurf codeium roo cline kilocode gemini qwen continue kiro
    amazonq aider augment junie trae zed factory goose opencode crush amp copilot openhands
    codebuddy qoder iflow vibe grok agents?""")

CONTROL_FILE = any_path(
    r"\.git|\.git/(?:.*/)?(?:config(?:\.worktree)?|commondir|info/attributes)|\.gitconfig",
    rf"\.git/(?:modules/.*/)?hooks{AND_BELOW}",
    rf"\.(?:codex|pagr){AND_BELOW}",
    # Pipelines
    rf"\.{_CI_FOLDERS}{AND_BELOW}|(?:ci_scripts|bamboo-specs|zuul\.d|azure-pipelines){AND_BELOW}",
    r"\.[\w-]+/(?:workflows|actions)(?:/.*(?<!\.md))?",
    rf"(?:[^/]*\.)?{_CI_SERVICES}(?:[._-][\w.-]+)?\.(?:ya?ml|jsonnet|star|kts)(?<!/build\.yml)",
    r"[\w.-]*(?:azure|bitbucket|ci|build|release)-pipelines?(?:[._-][\w-]+)?\.ya?ml",
    r"ci/(?:.*/)?[^/]+\.ya?ml",
    r"[^/]*jenkinsfile(?:[._-][\w-]+)?",
    # Hooks
    rf"\.{_HOOK_MANAGERS}(?:-local)?/.*|\.?(?:git[_-]?hooks|husky|lefthook){AND_BELOW}",
    rf"\.?{_HOOK_MANAGERS}(?:rc|[.-]local|\.config|\.dist)?(?:{_SETTINGS}(?:\.dist)?|\.pkl)",
    rf"\.?{_HOOK_MANAGERS}(?:rc|(?:rc|\.config)\.[cm]?[jt]s)|\.?simple-git-hooks\.[cm]?js",
    rf"(?:\.[\w-]+/)?\.hooks{AND_BELOW}|\.[\w-]+/hooks(?:\.json|{AND_BELOW})",
    r"(?:pre|post)-(?:commit|push|merge|checkout|rebase|receive)|(?:prepare-)?commit-msg",
    # Agents' permissions, hooks and servers
    rf"\.{_AGENTS}/(?:[\w-]+/){{0,2}}(?<!/skills/)[\w.-]+{_SETTINGS}",
    rf"\.{_AGENTS}/(?:plugins?|tools?|policies|setup\.sh){AND_BELOW}",
    rf"\.?(?:opencode|crush|aider\.conf|claude_desktop_config|managed-settings){_SETTINGS}",
    rf"[\w.-]*mcp(?:[_.-]?(?:config|settings|servers?))?{_SETTINGS}|\.(?:roo|kilocode)modes",
    r"\.vscode/tasks\.json",
    # Python imports these as it starts, before any program's own code.
    r"(?:sitecustomize|usercustomize|_pagr_start)\.py|(?:site|dist)-packages/[^/]+\.pth",
)
HOLDS_CONTROL_FILES = any_path(rf"\.{_AGENTS}|\.github|\.gitlab|\.git/(?:objects|refs)")
TOOLING = any_path(r"\.git/.*", r"\.gitmodules", r"\.claude/(?:agents|commands|skills)/.*\.md")
