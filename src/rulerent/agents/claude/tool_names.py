"""The tools that Claude Code has, or offers under some condition."""

from rulerent.syntax.words import word_set

TOOLS = word_set(
    "Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree ExitPlanMode"
    " ExitWorktree Glob Grep ListAgents Monitor NotebookEdit Read ReportFindings ScheduleWakeup SendMessage"
    " Skill TaskStop WebFetch WebSearch Workflow Write"
    # These depend on the platform, the plan or a setting, so a rule for one may be at work elsewhere.
    " Artifact BashOutput Brief Cd Config EndConversation ListMcpResourcesTool LSP MCPSearch PowerShell"
    " PushNotification ReadMcpResourceTool RemoteTrigger REPL SendUserFile SendUserMessage Sleep TaskCreate"
    " ShareOnboardingGuide StructuredOutput TaskGet TaskList TaskOutput TaskUpdate TeamCreate TeamDelete"
    " SendFeedback SubagentHandback TodoWrite ToolSearch WaitForMcpServers"
)
RETIRED = word_set("LS MultiEdit NotebookRead SlashCommand TodoRead")
FOREIGN = {"shell": "Bash", "terminal": "Bash", "fetch": "WebFetch", "search": "Grep", "update": "Edit"}
"""What other agents, or Claude Code's own display, call a tool."""
